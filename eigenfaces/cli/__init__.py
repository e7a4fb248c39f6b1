"""The command line: a file a command, each of which parses, calls and prints."""

import gc
import os
import signal
import sys
from importlib import import_module, util


def run() -> None:
    """The `eigenfaces` command. It owns its process, and tunes it for short runs."""
    # Our own workers use the cores better than BLAS's threads, which spin while numpy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage; searching them costs a tenth of a short run.
    gc.set_threshold(100_000)
    try:
        # The cascade imports scipy, which touches all of numpy. These are a third of that time.
        _defer("numpy.f2py")
        _defer("numpy.testing")
        from eigenfaces.cli.main import main
        from eigenfaces.core import parallel

        parallel.may_fork = True
        main(prog_name="eigenfaces")
    except KeyboardInterrupt:  # before click is there to say so
        sys.exit("Aborted!")
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the work is done
        gc.freeze()


def _defer(name: str) -> None:
    """Let a submodule load when it is first used, and not when it is first named."""
    package, _, child = name.rpartition(".")
    spec = None if name in sys.modules else util.find_spec(name)
    if spec is not None and spec.loader is not None:
        spec.loader = util.LazyLoader(spec.loader)
        module = sys.modules[name] = util.module_from_spec(spec)
        spec.loader.exec_module(module)
        setattr(import_module(package), child, module)
