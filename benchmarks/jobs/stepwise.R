peers <- list(
  lmStepAIC = list(caret = caret_peer("lmStepAIC", trace = 0)),
  glmStepAIC = list(caret = caret_peer("glmStepAIC", trace = 0))
)
