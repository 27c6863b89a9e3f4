rfe_peer <- function(functions) function(problem) {
  X <- problem$data[names(problem$data) != "y"]
  control <- rfeControl(
    functions, index = problem$train, indexOut = problem$test, allowParallel = FALSE
  )
  sizes <- (1:5 * ncol(X)) %/% 5
  model <- do.call(rfe, c(list(X, problem$data$y, sizes, rfeControl = control), problem$fixed))
  function(newdata) as.numeric(predict(model, newdata))
}

peers <- list(
  `rfe-lm` = list(caret = rfe_peer(lmFuncs)),
  `rfe-rf` = list(caret = rfe_peer(rfFuncs))
)
