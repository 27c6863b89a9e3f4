# Time one job's R peers. harness.py passes a folder that holds the request and takes the reply.
#
# A family's file defines `peers`: by job, then by peer, a function that does the timed work on a
# problem and returns the function that is applied to the held-out rows.

suppressPackageStartupMessages(library(caret))

folder <- commandArgs(trailingOnly = TRUE)
request <- jsonlite::read_json(
  file.path(folder, "request.json"), simplifyVector = TRUE, simplifyMatrix = FALSE
)
rows <- read.csv(file.path(folder, "data.csv"), stringsAsFactors = TRUE)
training <- seq_len(request$n_train)
problem <- list(data = rows[training, ], train = request$train, test = request$test,
                grid = request$grid, fixed = request$fixed)

# `grid` and `fixed` turn the problem's candidates and fixed parameters into the method's own.
caret_peer <- function(method, ..., grid = identity, fixed = identity) function(problem) {
  control <- trainControl(index = problem$train, indexOut = problem$test, allowParallel = FALSE)
  arguments <- c(list(y ~ ., problem$data, method = method, trControl = control, ...),
                 fixed(problem$fixed))
  if (length(problem$grid)) {
    arguments$tuneGrid <- expand.grid(grid(problem$grid), stringsAsFactors = FALSE)
  }
  model <- do.call(train, arguments)
  function(newdata) predict(model, newdata)
}

cpu_seconds <- function() sum(proc.time()[c("user.self", "sys.self")])

time_peer <- function(peer) {
  times <- numeric()
  while (length(times) < 2 || sum(times[-1]) < request$budget) {
    start <- cpu_seconds()
    finish <- peer(problem)
    times <- c(times, cpu_seconds() - start)
    if (times[1] > request$long_run) break
  }
  list(seconds = median(if (length(times) > 1) times[-1] else times),
       output = finish(rows[-training, ]))
}

source(request$file)
reply <- suppressWarnings(lapply(peers[[request$job]], time_peer))
jsonlite::write_json(reply, file.path(folder, "reply.json"), auto_unbox = TRUE, digits = NA)
