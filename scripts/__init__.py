"""The parts of `./run`. They use only the standard library, since nothing else is installed yet."""
