version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
  settings:
    # The layers of docs/architecture.md, from the top down. Each rule names a layer, and keeps it from all that lies below.
    # A package that no rule names falls to the bottom, where it is held to be pure. A $ ends an exact name.
    depguard:
      rules:
        below-tests:
          files: [$all, "!$test", &tests "!**/internal/{hub/hubtest,model/modeltest,store/storetest,survival,testenv}/**"]
          deny:
            - pkg: testing$
            - pkg: parascope/internal/model/hub/hubtest$
            - pkg: parascope/internal/model/modeltest$
            - pkg: parascope/internal/store/storetest$
            - pkg: parascope/internal/testenv
        below-interfaces:
          files: [$all, "!$test", *tests, &interfaces "!**/{cmd/dashboard,internal/server/client,internal/server,packaging/dist}/*.go"]
          deny:
            - pkg: github.com/danielgtaylor/huma
            - pkg: github.com/gin-gonic/gin
            - pkg: github.com/spf13/cobra
            - pkg: parascope/internal/server/client$
            - pkg: parascope/internal/server$
            - pkg: parascope/web$
        below-work:
          files: [$all, "!$test", *tests, *interfaces, &work "!**/internal/{analysis,backup,demo,doctor,evaluator,modelhelp,payroll}/*.go"]
          deny:
            - pkg: parascope/internal/runs/analysis$
            - pkg: parascope/internal/ops/backup$
            - pkg: parascope/internal/ops/demo$
            - pkg: parascope/internal/ops/doctor$
            - pkg: parascope/internal/evaluator$
            - pkg: parascope/internal/crowd/modelhelp$
            - pkg: parascope/internal/crowd/payroll$
        below-records:
          files: [$all, "!$test", *tests, *interfaces, *work, &records "!**/internal/{auth,bucket,fieldwork,judging,postgres,runs,store,studies}/*.go"]
          deny:
            - pkg: database/
            - pkg: gorm.io/
            - pkg: parascope/internal/auth$
            - pkg: parascope/internal/store/bucket$
            - pkg: parascope/internal/crowd/fieldwork$
            - pkg: parascope/internal/crowd/judging$
            - pkg: parascope/internal/store/postgres$
            - pkg: parascope/internal/runs$
            - pkg: parascope/internal/store$
            - pkg: parascope/internal/crowd/studies$
        below-scoring:
          files: [$all, "!$test", *tests, *interfaces, *work, *records,
            &scoring "!**/internal/{builtin,intake,kernels,model,nvidia,onnx,ortlib,safetensors,scorer,tokenizer}/*.go"]
          deny:
            - pkg: parascope/internal/scorer/neural/builtin$
            - pkg: parascope/internal/runs/intake$
            - pkg: parascope/internal/scorer/neural/kernels$
            - pkg: parascope/internal/model$
            - pkg: parascope/internal/scorer/neural/nvidia$
            - pkg: parascope/internal/model/onnx$
            - pkg: parascope/internal/scorer/neural/ortlib$
            - pkg: parascope/internal/model/safetensors$
            - pkg: parascope/internal/scorer$
            - pkg: parascope/internal/model/tokenizer$
        pure:
          files: [$all, "!$test", *tests, *interfaces, *work, *records, *scoring,
            "!**/internal/{archive,corpus,crowdfile,dataset,host,hub,tabular}/*.go"]
          list-mode: strict
          allow: [
            bufio$, bytes$, cmp$, crypto/sha256$, embed$, encoding/, errors$, fmt$, hash/, io$, iter$, maps$, math$, math/, net/url$,
            path$, reflect$, regexp$, runtime$, runtime/debug$, slices$, sort$, strconv$, strings$, sync$, text/tabwriter$, time$,
            unicode$, unicode/,

            github.com/dustin/go-humanize$, github.com/go-echarts/go-echarts/v2/charts$, github.com/go-echarts/go-echarts/v2/opts$,
            github.com/parquet-go/parquet-go$, github.com/rivo/uniseg$, github.com/xuri/excelize/v2$, golang.org/x/sync/,
            golang.org/x/text/, golang.org/x/time/rate$, gonum.org/v1/gonum/,

            parascope/internal/dataset/audit$, parascope/internal/scorer/bow$, parascope/internal/charts$, parascope/internal/crowd$,
            parascope/internal/crowdstats/crowdreport$, parascope/internal/crowdstats$, parascope/internal/crowd/design$, parascope/internal/metrics/drift$,
            parascope/internal/metrics/explore$, parascope/internal/dataset/export$, parascope/internal/base/fault$, parascope/internal/metrics/gate$,
            parascope/internal/base/lru$, parascope/internal/metrics$, parascope/internal/crowd/pay$, parascope/internal/base/prose$,
            parascope/internal/model/provenance$, parascope/internal/base/ratelimit$, parascope/internal/metrics/report$, parascope/internal/base/stats$,
            parascope/internal/condition/strangers$,

            # For a dataset's types and the CSV writer. forbidigo, below, keeps out the functions that open a file.
            parascope/internal/dataset$, parascope/internal/dataset/tabular$,
          ]
        # Pure packages import it, so it reaches files through tabular alone.
        dataset:
          files: ["**/internal/dataset/*.go", "!$test"]
          list-mode: strict
          allow: [
            bufio$, bytes$, cmp$, crypto/sha256$, encoding/, errors$, fmt$, hash/, io$, io/fs$, maps$, math$, math/, path$, regexp$,
            slices$, strconv$, strings$, unicode$, unicode/, golang.org/x/text/, parascope/internal/base/prose$, parascope/internal/dataset/tabular$,
          ]
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(tabular\.(Open|Read[A-Z])\w*|dataset\.Read[A-Z]\w*|excelize\.(OpenFile|File\.Save\w*)|parquet\.(Read|Write)File)$
          msg: this opens a file, which a pure package may not
  exclusions:
    presets:
      - std-error-handling
    rules:
      # These may open a table file.
      - linters: [forbidigo]
        path: _test\.go$|^cmd/|^internal/(corpus|crowdfile|demo|evaluator|intake|studies|tabular)/|^internal/dataset/read\.go$
formatters:
  enable:
    - gofmt
