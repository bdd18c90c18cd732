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
            - pkg: parascope/internal/hub/hubtest$
            - pkg: parascope/internal/model/modeltest$
            - pkg: parascope/internal/store/storetest$
            - pkg: parascope/internal/testenv
        below-interfaces:
          files: [$all, "!$test", *tests, &interfaces "!**/{cmd/dashboard,internal/client,internal/server,packaging/dist}/*.go"]
          deny:
            - pkg: github.com/danielgtaylor/huma
            - pkg: github.com/gin-gonic/gin
            - pkg: github.com/spf13/cobra
            - pkg: parascope/internal/client$
            - pkg: parascope/internal/server$
            - pkg: parascope/web$
        below-work:
          files: [$all, "!$test", *tests, *interfaces, &work "!**/internal/{analysis,backup,demo,doctor,evaluator,modelhelp,payroll}/*.go"]
          deny:
            - pkg: parascope/internal/analysis$
            - pkg: parascope/internal/backup$
            - pkg: parascope/internal/demo$
            - pkg: parascope/internal/doctor$
            - pkg: parascope/internal/evaluator$
            - pkg: parascope/internal/modelhelp$
            - pkg: parascope/internal/payroll$
        below-records:
          files: [$all, "!$test", *tests, *interfaces, *work, &records "!**/internal/{auth,bucket,fieldwork,judging,postgres,runs,store,studies}/*.go"]
          deny:
            - pkg: database/
            - pkg: gorm.io/
            - pkg: parascope/internal/auth$
            - pkg: parascope/internal/bucket$
            - pkg: parascope/internal/fieldwork$
            - pkg: parascope/internal/judging$
            - pkg: parascope/internal/postgres$
            - pkg: parascope/internal/runs$
            - pkg: parascope/internal/store$
            - pkg: parascope/internal/studies$
        below-scoring:
          files: [$all, "!$test", *tests, *interfaces, *work, *records,
            &scoring "!**/internal/{builtin,intake,kernels,model,nvidia,onnx,ortlib,safetensors,scorer,tokenizer}/*.go"]
          deny:
            - pkg: parascope/internal/builtin$
            - pkg: parascope/internal/intake$
            - pkg: parascope/internal/kernels$
            - pkg: parascope/internal/model$
            - pkg: parascope/internal/nvidia$
            - pkg: parascope/internal/onnx$
            - pkg: parascope/internal/ortlib$
            - pkg: parascope/internal/safetensors$
            - pkg: parascope/internal/scorer$
            - pkg: parascope/internal/tokenizer$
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

            parascope/internal/audit$, parascope/internal/bow$, parascope/internal/charts$, parascope/internal/crowd$,
            parascope/internal/crowdreport$, parascope/internal/crowdstats$, parascope/internal/design$, parascope/internal/drift$,
            parascope/internal/explore$, parascope/internal/export$, parascope/internal/fault$, parascope/internal/gate$,
            parascope/internal/lru$, parascope/internal/metrics$, parascope/internal/pay$, parascope/internal/prose$,
            parascope/internal/provenance$, parascope/internal/ratelimit$, parascope/internal/report$, parascope/internal/stats$,
            parascope/internal/strangers$,

            # For a dataset's types and the CSV writer. forbidigo, below, keeps out the functions that open a file.
            parascope/internal/dataset$, parascope/internal/tabular$,
          ]
        # Pure packages import it, so it reaches files through tabular alone.
        dataset:
          files: ["**/internal/dataset/*.go", "!$test"]
          list-mode: strict
          allow: [
            bufio$, bytes$, cmp$, crypto/sha256$, encoding/, errors$, fmt$, hash/, io$, io/fs$, maps$, math$, math/, path$, regexp$,
            slices$, strconv$, strings$, unicode$, unicode/, golang.org/x/text/, parascope/internal/prose$, parascope/internal/tabular$,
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
