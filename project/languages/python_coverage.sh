# shellcheck shell=bash
# Makes each Python that the command starts load python_coverage.py. The command's own shell reads this file.
#
# A .pth file in each environment does that without any variable, so it holds under tox, with -I, and for a
# subprocess that inherits nothing. It leaves sitecustomize and PYTHONPATH to the project.
(
	shopt -s nullglob
	folder=${BASH_SOURCE[0]%/*}
	read -r top <"$folder/wanted"
	IFS=: read -ra programs <<<"$PATH"
	load="sys.path.insert(0, '$folder')\\ntry: import assay_coverage\\nexcept Exception: pass\\ndel sys.path[0]"

	# These are for a Python that is in no virtual environment.
	mkdir -p "$HOME"/.local/lib/python3.{8..15}/site-packages
	for prefix in "${programs[@]%/bin}" "$top"/{,*/}{.venv,venv,.tox/*,.nox/*} "$HOME"/.local \
		"$HOME"/{.cache/pypoetry,.local/share}/virtualenvs/* "$HOME"/.local/share/hatch/env/virtual/*/*/*; do
		[[ $prefix == "${top%/*}"/* ]] || continue
		for packages in "$prefix"/lib/{python,pypy}3*/site-packages; do
			echo "import sys; sys.version_info >= (3, 8) and exec(\"$load\")" >"$packages/assay_coverage.pth"
		done
	done
) 2>/dev/null
