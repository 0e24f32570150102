version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - dupl
    - durationcheck
    - errorlint
    - funlen
    - gocognit
    - gocritic
    - gocyclo
    - intrange
    - modernize
    - nestif
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    # The import order of docs/architecture.md: each layer imports only itself and the layers before it.
    # A trailing $ matches one package exactly. Tests are exempt, so they can import synth and the root package.
    depguard:
      rules:
        geom:
          list-mode: lax
          files: ["**/internal/geom/**", "!$test"]
          deny: &project [{pkg: github.com/stance/stance, desc: a layer imports only the layers before it}]
          allow: [&geom github.com/stance/stance/internal/geom]
        kernel:
          list-mode: lax
          files: ["**/internal/kernel/**", "!$test"]
          deny: *project
          allow: [*geom, &kernel github.com/stance/stance/internal/kernel]
        imgproc:
          list-mode: lax
          files: ["**/internal/imgproc/**", "!$test"]
          deny: *project
          allow: [*geom, *kernel, &imgproc github.com/stance/stance/internal/imgproc]
        algo:
          list-mode: lax
          files: ["**/internal/algo/**", "!$test"]
          deny: *project
          allow: [*geom, *kernel, *imgproc, &algo github.com/stance/stance/internal/algo]
        nn:
          list-mode: lax
          files: ["**/internal/nn/**", "!$test"]
          deny: *project
          allow: [*geom, *kernel, *imgproc, *algo, &nn github.com/stance/stance/internal/nn]
        io:
          list-mode: lax
          files: ["**/internal/fileio/**", "**/internal/ffmpeg/**", "**/internal/netstream/**", "**/internal/model/**", "!$test"]
          deny: *project
          allow: [*geom, *kernel, *imgproc, *algo, *nn, &fileio github.com/stance/stance/internal/fileio, &ffmpeg github.com/stance/stance/internal/ffmpeg, &netstream github.com/stance/stance/internal/netstream, &model github.com/stance/stance/internal/model]
        state:
          list-mode: lax
          files: ["**/internal/pipeline/state/**", "!$test"]
          deny: *project
          allow: [*geom, *kernel, *imgproc, *algo, *nn, *fileio, *ffmpeg, *netstream, *model, &state github.com/stance/stance/internal/pipeline/state]
        segment:
          list-mode: lax
          files: ["**/internal/pipeline/segment/**", "!$test"]
          deny: *project
          allow: [*geom, *kernel, *imgproc, *algo, *nn, *fileio, *ffmpeg, *netstream, *model, *state, &segment github.com/stance/stance/internal/pipeline/segment]
        detect:
          list-mode: lax
          files: ["**/internal/pipeline/detect/**", "!$test"]
          deny: *project
          allow: [*geom, *kernel, *imgproc, *algo, *nn, *fileio, *ffmpeg, *netstream, *model, *state, *segment, &detect github.com/stance/stance/internal/pipeline/detect]
        track:
          list-mode: lax
          files: ["**/internal/pipeline/track/**", "!$test"]
          deny: *project
          allow: [*geom, *kernel, *imgproc, *algo, *nn, *fileio, *ffmpeg, *netstream, *model, *state, *segment, *detect, &track github.com/stance/stance/internal/pipeline/track]
        keypoint:
          list-mode: lax
          files: ["**/internal/pipeline/keypoint/**", "**/internal/pipeline/closeup/**", "!$test"]
          deny: *project
          allow: [*geom, *kernel, *imgproc, *algo, *nn, *fileio, *ffmpeg, *netstream, *model, *state, *segment, *detect, *track, &keypoint github.com/stance/stance/internal/pipeline/keypoint, &closeup github.com/stance/stance/internal/pipeline/closeup]
        classify:
          list-mode: lax
          files: ["**/internal/pipeline/classify/**", "!$test"]
          deny: *project
          allow: [*geom, *kernel, *imgproc, *algo, *nn, *fileio, *ffmpeg, *netstream, *model, *state, *segment, *detect, *track, *keypoint, *closeup, &classify github.com/stance/stance/internal/pipeline/classify]
        pipeline:
          list-mode: lax
          files: ["**/internal/pipeline/*.go", "!$test"]
          deny: *project
          allow: [*geom, *kernel, *imgproc, *algo, *nn, *fileio, *ffmpeg, *netstream, *model, &pipeline github.com/stance/stance/internal/pipeline]
        public: # the root package and video
          list-mode: lax
          files: ["${base-path}/*.go", "${base-path}/video/**", "!$test"]
          deny: *project
          allow: [*geom, *kernel, *imgproc, *algo, *nn, *fileio, *ffmpeg, *netstream, *model, *pipeline, &video github.com/stance/stance/video]
        output:
          list-mode: lax
          files: ["**/internal/output/**", "**/internal/synth/**", "!$test"]
          deny: *project
          allow: [*geom, *kernel, *imgproc, *algo, *nn, *fileio, *ffmpeg, *netstream, *model, *pipeline, *video, github.com/stance/stance$, github.com/stance/stance/internal/output, github.com/stance/stance/internal/synth]
    dupl:
      threshold: 120
    funlen:
      lines: 70
      statements: 45
    gocognit:
      min-complexity: 22
    gocyclo:
      min-complexity: 18
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Table-driven tests are long but not complex.
      - path: _test\.go
        linters: [funlen]

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/stance/stance

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
