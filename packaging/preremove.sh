#!/bin/sh
if [ "$1" = remove ] && [ -d /run/systemd/system ]; then
	systemctl disable --now stance.service
fi
