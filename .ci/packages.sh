# shellcheck shell=bash disable=SC2154,SC2034
# The part of .ci/install that makes each package, installs or unpacks it, and runs from it.

package_needs=(
    "dpkg-dev    has_program dpkg-shlibdeps"
    "file        has_program file"
    "patchelf    has_program patchelf"
    "rpm         has_program rpmbuild"
    "bubblewrap  has_program bwrap"
)

# That of RHEL 9. A build on Debian 12 can do no better, and one new call into libm can do worse.
glibc_floor=2.34

# Takes cpack's generator, and prints the package's path.
make_package() {
    quietly cpack --config "$build_dir/CPackConfig.cmake" -G "$1" -B "$work/$1"
    echo "$work/$1"/xferbench*
}

check_deb() {
    local package
    package=$(make_package DEB)
    dpkg-deb --field "$package" Depends Suggests
    expect "the dependencies" \
        "$(dpkg-deb --field "$package" Depends | grep -oP '(^|, )\K[a-z]+' | sort -u | xargs)" \
        "libc libhwloc libinih libjansson libnuma liburing libyaml"
    dpkg-deb --extract "$package" unpacked
    check_search_paths unpacked
    if can_be_root && ! dpkg --status xferbench &>/dev/null; then
        package_installed=true
        quietly apt_get install --no-install-recommends "$package"
        check_command /usr
        check_example /usr
    else
        say "only unpacking the package: installing it needs root, and no xferbench in its way"
        check_command "$work/unpacked/usr"
    fi
}

# Takes a root folder and a command, which runs there with no variables and no library but glibc.
on_bare_node() {
    local file glibc=()
    for file in $(ldd /bin/true | grep -oP '^\s\K/\S+') \
        /lib/"$(cc -print-multiarch)"/lib{c.so.6,m.so.6,dl.so.2,pthread.so.0,rt.so.1}; do
        glibc+=(--ro-bind "$file" "$file")
    done
    bwrap --clearenv --bind "$1" / "${glibc[@]}" --proc /proc --dev /dev --ro-bind /sys /sys "${@:2}"
}

# Takes a root folder, and the command's path in it.
check_bare_node() {
    if ! bwrap --ro-bind / / --proc /proc true; then
        say "not running in a root with only glibc: bubblewrap cannot make one here"
        return
    fi
    expect_measured 1 on_bare_node "$@" cmdline 4M "1 2 (C0->C0->C0)" --format json
    # IPC starts the helper program, which loads the plug-in too.
    echo "{version: 1, tests: [{transfers: [{op: pin, method: ipc, src: G0, executor: C0}]}]}" \
        >"$1/ipc.yaml"
    expect_measured 1 on_bare_node "$@" /ipc.yaml 2M --backend sim --format json
    # Only a plug-in that has loaded can say this.
    [[ ! -e $build_dir/libxferbench-cuda.so ]] ||
        expect "the CUDA plug-in" "$(on_bare_node "$@" topology)" "*no NVIDIA driver is installed*"
}

# Takes the prefix.
check_notices() {
    local library name
    for library in "$1"/lib/xferbench/bundled/*; do
        name=$(basename "${library/libiVloc/libhwloc}")
        grep -qi copyright "$1/share/doc/xferbench/bundled/${name%%.so*}/copyright" ||
            fail "$name has no licence notice"
    done
}

# Takes the prefix. The bundled hwloc loads no plug-in, and an MPI keeps to this machine's hwloc.
check_two_hwlocs() {
    local said
    said=$(HWLOC_PLUGINS_VERBOSE=1 HWLOC_PLUGINS_PATH=$(echo /usr/lib/*/hwloc) \
        "$1/bin/xferbench" topology 2>&1)
    expect "hwloc's plug-ins" "$said" "*Starting plugin*"
    [[ $said != *"dlforeach found"* ]] || fail "the bundled hwloc found plug-ins: $said"

    [[ -e $build_dir/libxferbench-mpi.so ]] || return 0
    expect_measured 1 env OMPI_ALLOW_RUN_AS_ROOT{,_CONFIRM}=1 OMPI_MCA_plm_rsh_agent=false \
        mpirun --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader -np 2 \
        env LD_DEBUG=bindings LD_DEBUG_OUTPUT="$work/bindings" \
        "$1/bin/xferbench" cmdline 64K "1 1 (R0C0->R0M0->R1C0)" --format json
    expect "the users of the bundled hwloc" "$(users_of libiVloc)" "libiVloc libxferbench"
    expect "the users of this machine's hwloc" "$(users_of libhwloc)" "*libopen-pal*"
    [[ $(users_of libhwloc) != *libxferbench* ]] || fail "xferbench called the MPI's hwloc"
}

# Takes a library's name, and prints the names of those that the loader bound to its symbols.
users_of() {
    grep -ohP "binding file .*/\K[^/.]+(?=\.so\S* \[0\] to .*/$1\.so)" "$work"/bindings.* |
        LC_ALL=C sort -u | xargs
}

check_archive() {
    local package root=$work/node prefix="$work/node/opt/any name"
    package=$(make_package TGZ)
    mkdir -p "$prefix" "$root/bin"
    tar --extract --file "$package" --directory "$prefix" --strip-components=1
    ln -s "../opt/any name/bin/xferbench" "$root/bin/link"
    check_search_paths "$prefix"
    check_notices "$prefix"
    check_command "$prefix"
    check_bare_node "$root" /bin/link
    check_two_hwlocs "$prefix"
    mv "$prefix" "$work/archive"
    check_example "$work/archive" -Wl,-rpath,"$work/archive/lib"
}

check_rpm() {
    local package root=$work/rpm-root
    package=$(make_package RPM)
    expect "the requirements" "$(rpm --query --requires --package "$package" | grep -v ^rpmlib)" \
        "libc.so.6(GLIBC_$glibc_floor)(64bit)"
    expect "the system's folders that the RPM owns" \
        "$(rpm --query --list --package "$package" | grep -v xferbench)" ""
    # The scratch root has no package that provides glibc. rpm must be root to enter it.
    quietly unshare --map-root-user rpm --root "$root" --install --nodeps "$package"
    check_search_paths "$root"
    check_notices "$root/usr"
    check_command "$root/usr"
    check_bare_node "$root" /usr/bin/xferbench
    check_example "$root/usr" -Wl,-rpath,"$root/usr/lib64"
}
