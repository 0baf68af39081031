#!/usr/bin/env bash
# Builds release archives, Python wheels and their checksums. Needs Go, tar, zip, shasum and, for the wheels, hatchling in $PYTHON.
# Usage: scripts/release.sh [DIRECTORY [OS/ARCH...]]. The defaults are build/release and all six platforms.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
out=${1:-$checkout/build/release}
mkdir -p "$out"
out=$(cd "$out" && pwd)
platforms=("${@:2}")
[ $# -gt 1 ] || platforms=({linux,darwin,windows}/{amd64,arm64})
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$checkout"
export CGO_ENABLED=0

# Prints the licences of Go and of each module that is linked for GOOS and GOARCH.
notices() {
	cat <<-END
		root2h5 includes the software below, unmodified. \`go mod download MODULE@VERSION\` fetches a module's source.
		Freetype-Go is used under the FreeType License: this software is based in part on the work of the FreeType Team.
	END
	printf '\n======== %s\n\n' "The Go standard library, $(go env GOVERSION)"
	cat "$(go env GOROOT)/LICENSE"
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/root2h5 | sort -u |
		while read -r module directory; do
			files=$(cd "$directory" && find . -type f ! -path '*/testdata/*' ! -path '*/cmd/*' ! -name '*.go' \
				\( -ipath '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'patents*' \) | sort)
			[ -n "$files" ] || { echo "$module has no licence file" >&2; exit 1; }
			while read -r file; do
				printf '\n======== %s: %s\n\n' "$module" "${file#./}"
				cat "$directory/$file"
			done <<<"$files"
		done
}

python=${PYTHON:-python3}
if ! "$python" -c 'import hatchling' 2>/dev/null; then
	echo "$python has no hatchling, so no wheels are built" >&2
	python=
fi

archives=()
for platform in "${platforms[@]}"; do
	export GOOS=${platform%/*} GOARCH=${platform#*/}
	mkdir "$work/new"
	go build -buildvcs=auto -trimpath -ldflags '-s -w' -o "$work/new/" ./cmd/root2h5
	version=$(go version -m "$work"/new/root2h5* | awk '$1 == "mod" { gsub(/[()]/, "", $3); print $3 }')
	name=root2h5_${version}_${GOOS}_$GOARCH
	notices >"$work/new/NOTICES.txt"
	cp -R LICENSE README.md CHANGELOG.md docs "$work/new"
	if [ -n "$python" ]; then
		(cd python && ROOT2H5_PREBUILT=$work/new "$python" -m hatchling build -t wheel -d "$work")
		archives+=("$(basename "$work"/*.whl)")
		mv "$work"/*.whl "$out"
	fi
	mv "$work/new" "$work/$name"
	if [ "$GOOS" = windows ]; then
		archives+=("$name.zip")
		(cd "$work" && zip -qr - "$name") >"$out/$name.zip"
	else
		archives+=("$name.tar.gz")
		tar -czf "$out/$name.tar.gz" -C "$work" "$name"
	fi
done
cd "$out"
shasum -a 256 "${archives[@]}" | tee SHA256SUMS
