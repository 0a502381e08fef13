#!/usr/bin/env bash
# Installs missing packages, builds xferbench and runs it.
#
#   ./quickstart.sh              xferbench overview: a short tour of this machine
#   ./quickstart.sh ARGS         xferbench ARGS
#   ./quickstart.sh test [ARGS]  the tests; ARGS go to ctest
#
# XFERBENCH_BUILD_DIR   the build folder (default: build, beside this script)
# XFERBENCH_CMAKE_ARGS  more arguments for cmake, separated by blanks
#
# The set-up writes only to standard error. If it fails, the exit code is 125, which xferbench
# itself never uses.

[ -n "${BASH_VERSION:-}" ] || exec bash "$0" "$@"
set -euo pipefail

# Each row is a Debian package, and a command that succeeds if what it provides is there.
build_needs=(
    "gcc             has_program ${CC:-cc}"
    "g++             has_program ${CXX:-c++}"
    "cmake           has_program cmake"
    "make            has_program make"
    "pkg-config      has_program pkg-config"
    "libhwloc-dev    has_library hwloc"
    "libnuma-dev     has_library numa"
    "libjansson-dev  has_library jansson"
    "libyaml-dev     has_library yaml-0.1"
    "libinih-dev     has_library inih"
    "liburing-dev    has_library liburing"
)
test_needs=(
    "libcmocka-dev   has_library cmocka"
    "python3         has_program python3"
    "python3-yaml        can_import yaml,jsonschema"
    "python3-jsonschema  can_import yaml,jsonschema"
)
# Without these, the tests of several ranks skip.
mpi_needs=(
    "openmpi-bin     has_program mpirun"
    "libopenmpi-dev  has_program mpicc"
)
# What Fedora and RHEL call the packages above, where they differ from Debian.
declare -A rpm_name_of=(
    [g++]=gcc-c++
    [pkg-config]=pkgconf-pkg-config
    [libhwloc-dev]=hwloc-devel
    [libnuma-dev]=numactl-devel
    [libjansson-dev]=jansson-devel
    [libyaml-dev]=libyaml-devel
    [libinih-dev]=inih-devel
    [liburing-dev]=liburing-devel
    [libcmocka-dev]=libcmocka-devel
    [python3-yaml]=python3-pyyaml
    [openmpi-bin]=openmpi
    [libopenmpi-dev]=openmpi-devel
)

source_dir=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
build_dir=$(readlink -m "${XFERBENCH_BUILD_DIR:-$source_dir/build}")
program=$build_dir/xferbench

say() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

fail() {
    say "$@"
    exit 125
}

has_program() {
    command -v "$1" >/dev/null
}

has_library() {
    if has_program pkg-config; then
        pkg-config --exists "$1"
    else
        [[ -e /usr/include/$1.h ]]
    fi
}

# One interpreter must have all the modules. Debian's packages serve only Debian's own.
can_import() {
    python3 -c "import $1" 2>/dev/null || /usr/bin/python3 -c "import $1" 2>/dev/null
}

can_be_root() {
    [[ $(id -u) == 0 ]] && return
    has_program sudo || return
    sudo -n true 2>/dev/null || { [[ -t 2 ]] && sudo -v; }
}

# Runs a package manager, which must leave the script's own input and output alone.
as_root() {
    local sudo=()
    [[ $(id -u) == 0 ]] || sudo=(sudo)
    "${sudo[@]}" "$@" >&2 </dev/null
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
        apt-get -qq -y -o DPkg::Lock::Timeout=120 "$@"
}

install_with_apt() {
    can_be_root || fail "packages are missing; ask an administrator to run: apt-get install $*"
    say "installing $*"
    # One broken repository fails the update, though the others may have all that is needed.
    apt_get update || say "apt-get update failed; trying with the package lists as they are"
    apt_get install --no-install-recommends --no-upgrade "$@" || fail "could not install: $*"
}

# RHEL and its rebuilds keep many headers in a repository of their own that is off by default.
# This prints the option that turns it on for one command. Fedora has no such repository.
enable_crb() {
    dnf --quiet repolist --all </dev/null 2>/dev/null | awk '
        $1 ~ /^(crb|powertools|ol[0-9]+_codeready_builder)$/ ||
        $1 ~ /^codeready-builder-for-rhel-[0-9]+-[^-]+-rpms$/ { print "--enablerepo=" $1 }'
}

install_with_dnf() {
    local name names=() crb
    local advice="On RHEL, Rocky and AlmaLinux, some of these come from the CRB repository"
    advice+=" (PowerTools on release 8) or from EPEL: dnf install epel-release && crb enable"
    for name in "$@"; do
        names+=("${rpm_name_of[$name]:-$name}")
    done
    can_be_root || fail "packages are missing; ask an administrator to run:" \
        "dnf install ${names[*]}"$'\n'"$advice"
    mapfile -t crb < <(enable_crb)
    say "installing ${names[*]}"
    as_root dnf --quiet --assumeyes --setopt=install_weak_deps=False "${crb[@]}" \
        install "${names[@]}" || fail "could not install: ${names[*]}"$'\n'"$advice"
}

# Takes rows like those above.
install_missing() {
    local row words missing=()
    for row in "$@"; do
        read -ra words <<<"$row"
        "${words[@]:1}" || missing+=("${words[0]}")
    done
    ((${#missing[@]} > 0)) || return 0

    if has_program apt-get; then
        install_with_apt "${missing[@]}"
    elif has_program dnf; then
        install_with_dnf "${missing[@]}"
    else
        fail "install these packages, or this system's equivalents, and try again: ${missing[*]}"
    fi
}

# Passes a build's output on, and tells the user once if there is real work to wait for.
announce_work() {
    local line announced=false
    while IFS= read -r line || [[ $line ]]; do
        if ! $announced && [[ $line == *" Building "* ]]; then
            say "building in $build_dir"
            announced=true
        fi
        printf '%s\n' "$line"
    done
}

# Runs cmake, and shows what it said only if it fails.
quiet_cmake() {
    local output
    output=$(cmake "$@" 2>&1 </dev/null | announce_work) && return
    printf '%s\n' "$output" >&2
    fail "this step failed: cmake $*"
}

# Prints a line for each sign of an MPI or a toolkit, in the places where the build looks for them.
list_toolkits() {
    local name
    type -P nvcc hipcc mpicc || true
    for name in CUDACXX CUDA_PATH CUDAToolkit_ROOT ROCM_PATH NVSHMEM_HOME MPI_HOME I_MPI_ROOT \
        CMAKE_PREFIX_PATH; do
        [[ -z ${!name:-} ]] || echo "$name=${!name}"
    done
    for name in /usr/local/cuda*/bin/nvcc \
        {"${ROCM_PATH:-/opt/rocm}",/usr}/include/{hip/hip_version.h,hsa/hsa_ext_amd.h} \
        {"${ROCM_PATH:-/opt/rocm}",/usr/lib/*}/amdgcn/bitcode \
        /usr/lib/*/{openmpi,mpich}/include /usr{,/local}/include/infiniband/verbs.h \
        {"${NVSHMEM_HOME:-/usr/local}",/usr}/include/{,nvshmem_*/}nvshmem.h \
        /usr/lib{/*,64}/nvshmem/*/libnvshmem_device.a; do
        [[ ! -e $name ]] || echo "$name"
    done
}

# Its arguments go to cmake. With none at all, a configured folder is left as it is, unless a
# toolkit has appeared since. CMake keeps what it has found, and what the user has chosen.
configure() {
    local extra line seen=$build_dir/toolkits-seen.txt known="" new=()
    read -ra extra <<<"${XFERBENCH_CMAKE_ARGS:-}"
    set -- "$@" "${extra[@]}"
    [[ ! -e $seen ]] || known=$(<"$seen")
    while IFS= read -r line; do
        [[ $'\n'$known$'\n' == *$'\n'"$line"$'\n'* ]] || new+=("$line")
    done < <(list_toolkits)
    if (($# + ${#new[@]} > 0)) || [[ ! -e $build_dir/Makefile && ! -e $build_dir/build.ninja ]]; then
        quiet_cmake -S "$source_dir" -B "$build_dir" "$@"
        ((${#new[@]} == 0)) || printf '%s\n' "${new[@]}" >>"$seen"
    fi
}

build() {
    quiet_cmake --build "$build_dir" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@"
}

# CTest names the tests that skipped, but keeps their reasons in its log.
show_skip_reasons() {
    awk '/^[0-9]+\/[0-9]+ Testing: / { test = $3 }
         /^skipped: / || / \.\.\. skipped / {
             if (!shown++) print "\nSkipped, and why:"
             print "  " test ": " $0
         }' "$1"
}

run_tests() {
    local log=$build_dir/Testing/Temporary/LastTest.log status=0
    install_missing "${build_needs[@]}" "${test_needs[@]}"
    # Fedora and RHEL keep Open MPI off the PATH until its module is loaded.
    PATH+=:/usr/lib64/openmpi/bin
    (install_missing "${mpi_needs[@]}") || say "going on without MPI, whose tests will skip"
    configure -DXB_TESTS=ON
    build --target all tests
    rm -f "$log"
    # Tests wait about half of the time, for time-outs and for mpirun, so four keep two cores busy.
    (cd "$build_dir" && ctest --output-on-failure --no-tests=error --parallel 4 "$@") || status=$?
    [[ ! -e $log ]] || show_skip_reasons "$log"
    exit "$status"
}

main() {
    [[ ${1:-} != test ]] || run_tests "${@:2}"
    install_missing "${build_needs[@]}"
    configure
    build
    (($# > 0)) || set -- overview
    exec "$program" "$@"
}

# .ci/run sources this file, to install its own packages in the same way.
[[ ${BASH_SOURCE[0]} != "$0" ]] || main "$@"
