# DuckDB, pandas, Polars and Arrow in a Python of their own, for Python models. Sets RABBET_PYTHON.

use_python_packages python-models
RABBET_PYTHON=$(command -v python)
export RABBET_PYTHON
