# DuckDB, pandas, Polars and Arrow in a Python of their own, for Python models. Sets RABBET_PYTHON and OLDER_PYTHON.

use_python_packages python-models-older
OLDER_PYTHON=$(command -v python)
use_python_packages python-models
RABBET_PYTHON=$(command -v python)
export OLDER_PYTHON RABBET_PYTHON
