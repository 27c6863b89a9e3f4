rfe_peer <- function(functions, ...) function(problem) {
  X <- problem$data[names(problem$data) != "y"]
  control <- rfeControl(
    functions, index = problem$train, indexOut = problem$test, allowParallel = FALSE
  )
  model <- rfe(X, problem$data$y, sizes = (1:5 * ncol(X)) %/% 5, rfeControl = control, ...)
  function(newdata) as.numeric(predict(model, newdata))
}

peers <- list(`rfe-lm` = list(caret = rfe_peer(lmFuncs)))
