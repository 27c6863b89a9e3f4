keeping <- function(find_dropped) function(problem) {
  X <- problem$data[names(problem$data) != "y"]
  kept <- ncol(X) - length(find_dropped(X))
  function(newdata) kept
}

peers <- list(
  nzv = list(caret = keeping(nearZeroVar)),
  corr = list(caret = keeping(function(X) findCorrelation(cor(X))))
)
