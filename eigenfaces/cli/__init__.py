"""The command line: a file a command, each of which parses, calls and prints."""

import atexit
import gc
import os
import signal
import sys
import warnings
from contextlib import suppress


def run() -> None:
    """The `eigenfaces` command. It owns its process, and tunes it for short runs.

    Each step is measured on identifying one crop, 190 ms, where the target of three times the
    fastest peer needs it.
    """
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115 - for as long as we run
    if sys.stdout is None:
        sys.exit(f"Error: The standard output is closed. Send it to {os.devnull} instead.")
    warnings.filterwarnings("ignore", module="PIL")  # of odd tags, without the photo's name
    # Our own workers use the cores better than BLAS's threads, which spin while numpy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage; searching them costs a tenth of a short run.
    gc.set_threshold(100_000)
    # This handler runs after all others, and saves the 8 ms of taking every module apart.
    status = 1
    atexit.register(lambda: os._exit(status))
    try:
        _start()
    except SystemExit as end:
        status = end.code if isinstance(end.code, int) else int(end.code is not None)
        raise
    except KeyboardInterrupt:  # before click is there to say so
        sys.exit("Aborted!")
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the work is done
        with suppress(OSError):  # a full disk or a closed pipe has been dealt with
            sys.stdout.close()


def _start() -> None:
    import numpy as np

    # Freeing a large block tells glibc's malloc to keep freed memory for reuse, and a second one
    # then gives the heap huge pages. That saves 13 ms.
    for _ in range(2):
        np.empty(30_000_000, np.uint8)
    from PIL import Image

    from eigenfaces.cli.main import main
    from eigenfaces.parallel import cores

    Image.MAX_IMAGE_PIXELS = None  # inputs/photos.py has a limit of its own
    cores.owns_process = True
    main(prog_name="eigenfaces")
