#!/usr/bin/env bash
# Unpacks Debian's Slurm, MUNGE, MPICH and Prometheus into build-deploy, unless that has been done.
# Installing them would start their services, and could change which MPI is the default.
set -euo pipefail

folder=$(dirname "$(readlink -f "$0")")/../../build-deploy
! cmp -s "$0" "$folder/ready" || exit 0

download=$(mktemp -d)
trap 'rm -rf "$download"' EXIT
(cd "$download" && apt-get -qq download slurmctld slurmd slurm-client slurm-wlm-basic-plugins \
    munge libmunge2 prometheus mpich libmpich12 libmpich-dev libslurm38)
for package in "$download"/*.deb; do
    dpkg -x "$package" "$folder"
done
# Slurm's daemons tell by their own names which they are.
for daemon in slurmctld slurmd slurmstepd; do
    mv "$folder/usr/sbin/$daemon-wlm" "$folder/usr/sbin/$daemon"
done
# Written last, so that an interrupted run starts again, as does a changed script.
cp "$0" "$folder/ready"
