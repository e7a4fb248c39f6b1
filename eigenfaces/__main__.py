from eigenfaces.cli import run

run()
