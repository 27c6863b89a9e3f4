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
problem <- list(data = rows[training, ], train = request$train, test = request$test)

caret_peer <- function(method, ...) function(problem) {
  control <- trainControl(index = problem$train, indexOut = problem$test, allowParallel = FALSE)
  model <- train(y ~ ., problem$data, method = method, trControl = control, ...)
  function(newdata) predict(model, newdata)
}

time_peer <- function(peer) {
  output <- peer(problem)(rows[-training, ])
  times <- numeric()
  while (length(times) == 0 || sum(times) < request$budget) {
    start <- Sys.time()
    peer(problem)
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  list(seconds = median(times), output = output)
}

source(request$file)
reply <- suppressWarnings(lapply(peers[[request$job]], time_peer))
jsonlite::write_json(reply, file.path(folder, "reply.json"), auto_unbox = TRUE, digits = NA)
