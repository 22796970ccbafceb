#!/bin/bash
# A second LibreOffice on the same profile hands its work to the first, or silently does nothing.
# So each takes the first profile that is free, and later commands find it ready.
for argument; do
    [[ $argument == -env:UserInstallation=* ]] && exec @PROGRAM@ "$@"
done
mkdir -p /tmp/.office || exit
for ((slot = 0; ; slot++)); do
    exec 9>"/tmp/.office/$slot.lock" || exit
    flock --nonblock 9
    case $? in 0) break ;; 1) ;; *) exit 1 ;; esac
done
rm -f "/tmp/.office/$slot/.lock"
@PROGRAM@ "-env:UserInstallation=file:///tmp/.office/$slot" --headless --norestore "$@" 9>&- \
    2> >(exec 9>&-; grep -v -e javaldx -e 'java may not function' >&2)
status=$?
wait $!
exit $status
