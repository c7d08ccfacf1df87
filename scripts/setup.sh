# shellcheck shell=bash disable=SC2034
# What the scripts that build share. All of it reports on standard error.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
build_folder=$root/build

headless_packages=(
    g++ cmake ninja-build pkgconf
    libfmt-dev libglm-dev libtbb-dev libcli11-dev nlohmann-json3-dev libxxhash-dev libboost-dev
    libopenexr-dev libpng-dev libstb-dev libwebp-dev
    libtinygltf-dev libdraco-dev libmeshoptimizer-dev libtomlplusplus-dev libassimp-dev libzip-dev libpugixml-dev
    libopenvdb-dev libnanovdb-dev zlib1g-dev
    ocl-icd-opencl-dev opencl-clhpp-headers libdlpack-dev pocl-opencl-icd
)
build_packages=(
    "${headless_packages[@]}"
    libglfw3-dev libgl-dev libglx-dev libgl1-mesa-dri libimgui-dev python3-glad fonts-roboto-unhinted libvulkan1
)
# The tests and the benchmarks are built together.
test_packages=(
    libgtest-dev libgmock-dev libembree-dev locales libx11-dev xvfb xdotool oclgrind ffmpeg
    libvulkan-dev glslang-tools
)

say() {
    echo "rayscope: $*" >&2
}

# install_packages PACKAGE...: those that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "this system has no apt-get, so it needs its own equivalents of: $*"
        return
    fi
    local package missing=() as_root=() installed
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n')
    for package in "$@"; do
        grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "installing ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# configure CMAKE_OPTION...: silent unless it fails.
configure() {
    local output
    output=$(cmake -S "$root" --preset release -B "$build_folder" "$@" 2>&1) || {
        echo "$output" >&2
        return 1
    }
}

# build TARGET: silent if it is up to date.
build() {
    ninja -C "$build_folder" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$1" |
        sed -uE '/Entering directory|Re-checking globbed|no work to do/d' >&2
}
