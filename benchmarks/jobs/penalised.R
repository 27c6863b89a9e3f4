suppressPackageStartupMessages(library(glmnet))

cv_glmnet_peer <- function(problem) {
  code <- function(data) data.matrix(model.matrix(~ ., data[names(data) != "y"])[, -1])
  is_plain <- all(vapply(problem$data[names(problem$data) != "y"], is.numeric, TRUE))
  if (is_plain) code <- function(data) as.matrix(data[names(data) != "y"])
  X <- code(problem$data)
  y <- problem$data$y
  fold <- integer(nrow(X))
  fold[unlist(problem$test)] <- rep(seq_along(problem$test), lengths(problem$test))
  fits <- lapply(problem$grid$alpha, function(alpha) cv.glmnet(
    X, y, alpha = alpha, lambda = problem$grid$lambda, foldid = fold,
    family = if (!is.factor(y)) "gaussian" else if (nlevels(y) > 2) "multinomial" else "binomial",
    type.measure = if (is.factor(y)) "class" else "mse"
  ))
  best <- fits[[which.min(vapply(fits, function(fit) min(fit$cvm), 0))]]
  type <- if (is.factor(y)) "class" else "response"
  function(newdata) as.vector(predict(best, code(newdata), s = "lambda.min", type = type))
}

peers <- list(
  `glmnet-regression` = list(cv.glmnet = cv_glmnet_peer),
  `glmnet-classes` = list(cv.glmnet = cv_glmnet_peer),
  `glmnet-multinomial` = list(cv.glmnet = cv_glmnet_peer)
)
