title: The 500,000-line file
build:
  - [$PYTHON, generate.py, lines.txt]
provides:
  LARGE_FILE: ${TARGET_DIR}/lines.txt
