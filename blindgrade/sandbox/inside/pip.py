"""Stands in for the system's pip, which would list the packages of a different Python."""

import sys
from importlib.metadata import distributions

if __name__ == "__main__":
    verb, *words = sys.argv[1:] or [""]
    versions = {package.name: package.version for package in distributions()}
    names = sorted(versions, key=str.lower)
    if verb == "show":
        names = [name for name in names if name.lower() in map(str.lower, words)]
    elif verb not in ("list", "freeze"):
        sys.exit("There is no network, so nothing can be installed. `pip list` shows what is here.")
    for name in names:
        print(f"{name}=={versions[name]}")
    sys.exit(not names)
