"""The command line: a file a command, each of which parses, calls and prints."""

import gc
import os


def run() -> None:
    """The `eigenfaces` command."""
    # Our own threads use the cores better than BLAS's, which spin while numpy is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage; searching them costs a tenth of a short run.
    gc.set_threshold(100_000)
    from eigenfaces.cli.main import main
    from eigenfaces.core import parallel

    parallel.may_fork = True
    try:
        main(prog_name="eigenfaces")
    finally:
        gc.freeze()
