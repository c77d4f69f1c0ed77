#!/usr/bin/env bash
# Prints the folder of a .NET SDK that can build the sample, first installing a private one if there is none.
# Fuse looks in that private folder by itself.
set -euo pipefail

readonly major=10
case "$(uname -s)" in
  Darwin) data="$HOME/Library/Application Support/fuse" ;;
  MINGW* | MSYS* | CYGWIN*) data="$(cygpath -u "$LOCALAPPDATA")/fuse/data" ;;
  *) data="${XDG_DATA_HOME:-$HOME/.local/share}/fuse" ;;
esac
readonly data private="$data/dotnet"

# .NET 8 or later, with ASP.NET Core's reference pack.
is_usable() {
  local sdk version
  for sdk in "$1"/sdk/*/MSBuild.dll; do
    [[ -f $sdk ]] || continue
    version=$(basename "$(dirname "$sdk")")
    if ((${version%%.*} >= 8)) && compgen -G "$1/packs/Microsoft.AspNetCore.App.Ref/${version%%.*}.*" >/dev/null; then
      return 0
    fi
  done
  return 1
}

install_private() {
  mkdir -p "$data"
  rm -rf "$private"
  if command -v micromamba >/dev/null; then
    rm -rf "$data/conda"
    micromamba create --yes --quiet --prefix "$data/conda" --override-channels --channel conda-forge "dotnet=$major"
    ln -s "$data/conda/lib/dotnet" "$private"
  else
    curl --fail --silent --show-error --location https://dot.net/v1/dotnet-install.sh --output "$data/dotnet-install.sh"
    bash "$data/dotnet-install.sh" --channel "$major.0" --install-dir "$private" --no-path
  fi
}

on_path=
if dotnet=$(command -v dotnet); then
  on_path=$(dirname "$(readlink -f "$dotnet")")
fi
for root in "${DOTNET_ROOT:-}" "$on_path" "$HOME/.dotnet" /usr/share/dotnet /usr/lib/dotnet /usr/local/share/dotnet "$private"; do
  if [[ -n $root ]] && is_usable "$root"; then
    echo "$root"
    exit 0
  fi
done

echo "Installing a private .NET $major SDK in $private" >&2
install_private >&2
is_usable "$private" || {
  echo "The installation left no usable SDK in $private" >&2
  exit 1
}
echo "$private"
