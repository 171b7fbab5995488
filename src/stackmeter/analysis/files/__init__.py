"""Results from imported result files. A file is one trial, and the files of a side one target."""
