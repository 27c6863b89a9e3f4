peers <- list(
  scale = list(caret = caret_peer("lm", preProcess = c("center", "scale"))),
  impute = list(caret = caret_peer("lm", preProcess = c("center", "scale", "medianImpute"))),
  # Without zv, caret's PCA fails on a dummy that is constant in a resample.
  pca = list(caret = caret_peer("lm", preProcess = c("zv", "pca")))
)
