# Cached Python environments, for scripts to source.

# It installs in seconds what takes pip minutes.
uv() {
  local folder=${XDG_CACHE_HOME:-$HOME/.cache}/rabbet/uv-0.14.0
  if [[ ! -x $folder/bin/uv ]]; then
    "${PYTHON:-python3}" -m venv --clear "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check uv==0.14.0
  fi
  "$folder/bin/uv" "$@"
}

# Puts a cached Python environment first on PATH: use_python_packages REQUIREMENTS
# The file pins indirect packages too, so that a new release of one cannot break a stand-in.
use_python_packages() {
  local requirements=tests/stand-ins/requirements/$1.txt folder
  folder=${XDG_CACHE_HOME:-$HOME/.cache}/rabbet/test-$1-$(cksum <"$requirements" | cut -d' ' -f1)
  if [[ ! -f $folder/complete ]]; then
    uv venv --quiet --clear --python "$(command -v "${PYTHON:-python3}")" "$folder"
    uv pip install --quiet --no-deps --python "$folder" --requirement "$requirements"
    touch "$folder/complete"
  fi
  PATH=$folder/bin:$PATH
}
