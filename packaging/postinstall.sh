#!/bin/sh
# The service is not enabled, as it has no cameras yet. One that runs gets the new version.
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload
	systemctl try-restart stance.service
fi
