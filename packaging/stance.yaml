# Settings of the stance service; docs/serve.md has every key. After a change:
#   sudo stance serve --config /etc/stance/stance.yaml --check && sudo systemctl restart stance
version: 1
# lan: true    # serve the page to the local network, where cameras and notifications can be added
# cameras:
#  - name: Living room
#    source: rtsp://192.168.1.30:554/stream2
#    username: admin
#    password: 'secret'
