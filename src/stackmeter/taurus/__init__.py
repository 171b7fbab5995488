"""The Taurus plug-in: the only package that imports `bzt`."""
