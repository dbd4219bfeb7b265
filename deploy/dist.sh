#!/usr/bin/env bash
# Builds the release files into dist/. It needs tar, zip and dpkg-deb.
#
#   VERSION=1.2.0 TARGETS="linux/amd64" deploy/dist.sh
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

if [[ -z ${VERSION:-} ]]; then
	tag=$(git describe --tags --match 'v[0-9]*' 2>/dev/null) || tag=v0.0.$(git rev-list --count HEAD)+$(git rev-parse --short HEAD)
	VERSION=${tag#v}
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rm -rf dist
mkdir dist

# deb BINARY ARCH
deb() {
	local root=$work/deb-$2
	install -D "$1" "$root/usr/bin/flashmall"
	install -Dm644 deploy/debian/flashmall.service "$root/lib/systemd/system/flashmall.service"
	install -Dm600 deploy/debian/flashmall.env "$root/etc/flashmall/flashmall.env"
	install -Dm644 -t "$root/usr/share/doc/flashmall" README*.md deploy/nginx/nginx.conf
	cp -r docs "$root/usr/share/doc/flashmall"
	install -D -t "$root/DEBIAN" deploy/debian/{postinst,prerm}
	echo /etc/flashmall/flashmall.env >"$root/DEBIAN/conffiles"
	sed -e "s/@VERSION@/$VERSION/" -e "s/@ARCH@/$2/" deploy/debian/control >"$root/DEBIAN/control"
	dpkg-deb --root-owner-group -Zgzip --build "$root" "dist/flashmall_${VERSION}_$2.deb"
}

for target in ${TARGETS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64}; do
	os=${target%/*} arch=${target#*/}
	name=flashmall_${VERSION}_${os}_$arch
	mkdir "$work/$name"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w -X main.release=$VERSION" -o "$work/$name/" ./cmd/flashmall
	cp -r README*.md docs "$work/$name"
	case $os in
	windows) (cd "$work" && zip -qr - "$name") >"dist/$name.zip" ;;
	*) tar -C "$work" -czf "dist/$name.tar.gz" "$name" ;;
	esac
	if [[ $os == linux ]]; then
		deb "$work/$name/flashmall" "$arch"
	fi
done
(cd dist && sha256sum flashmall_* >SHA256SUMS && ls)
