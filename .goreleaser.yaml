version: 2
project_name: stance

builds:
  - main: ./cmd/stance
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w] # Go stamps the version from the tag
    mod_timestamp: "{{ .CommitTimestamp }}"

before:
  hooks:
    - packaging/completions.sh
    - packaging/models.sh packaging/models

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README*
      - docs
      - packaging/stance.service
      - packaging/stance.yaml
      - {src: packaging/completions/*, dst: completions}
      - {src: packaging/models/*, dst: models}

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    section: video
    maintainer: The stance maintainers
    license: MIT AND Apache-2.0
    description: |-
      Real-time human body analysis for fixed cameras
      Finds silhouettes, follows people, locates faces and hands, and recognizes
      postures and falls. Everything runs on the local machine.
    dependencies: [ffmpeg, ca-certificates]
    contents:
      - {src: packaging/stance.service, dst: /usr/lib/systemd/system/stance.service}
      - {src: packaging/stance.yaml, dst: /etc/stance/stance.yaml, type: config|noreplace, file_info: {mode: 0600}}
      - {src: packaging/completions/stance.bash, dst: /usr/share/bash-completion/completions/stance}
      - {src: packaging/completions/stance.zsh, dst: /usr/share/zsh/vendor-completions/_stance}
      - {src: packaging/completions/stance.fish, dst: /usr/share/fish/vendor_completions.d/stance.fish}
      - {src: packaging/models, dst: /usr/share/stance/models, type: tree}
      - {src: LICENSE, dst: /usr/share/doc/stance/copyright}
      - {src: docs, dst: /usr/share/doc/stance/docs, type: tree}
    scripts:
      postinstall: packaging/postinstall.sh
      preremove: packaging/preremove.sh

changelog:
  disable: true
