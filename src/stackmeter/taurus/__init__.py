"""The Taurus plug-in: the only package that imports `bzt`."""

import warnings

# From Python 3.12, Taurus's own patterns draw these wherever its installer did not compile it.
warnings.filterwarnings("ignore", category=SyntaxWarning, module=r".*\bbzt\b")
