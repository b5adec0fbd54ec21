#!/bin/sh
# Builds static binaries, an archive of each, and their checksums.
#
#   scripts/release.sh VERSION [DIRECTORY [OS/ARCH...]]
set -eu

case ${1-} in
v[0-9]*.[0-9]*.[0-9]*) version=$1 ;;
*)
	echo "usage: $0 vMAJOR.MINOR.PATCH [DIRECTORY [OS/ARCH...]]" >&2
	exit 2
	;;
esac
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${2:-$root/dist}"
out=$(cd "${2:-$root/dist}" && pwd)
if [ $# -gt 2 ]; then
	shift 2
else
	set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
fi

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
for target; do
	os=${target%/*} arch=${target#*/}
	name=mcl-$version-$os-$arch
	mkdir "$stage/$name"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go -C "$root" build -trimpath -o "$stage/$name/" \
		-ldflags "-s -w -X github.com/mcl-lang/mcl/internal/version.release=$version" ./cmd/mcl
	cp -R "$root/README.md" "$root"/docs "$root/examples" "$root/editors" "$stage/$name"
	find "$stage/$name" -name '*.go' -delete
	tar -C "$stage" -czf "$out/$name.tar.gz" "$name" # Windows has had tar since 2018
	echo "$out/$name.tar.gz"
done
cd "$out"
$(command -v sha256sum || echo shasum -a 256) "mcl-$version"-*.tar.gz >"mcl-$version.sha256"
