peers <- list(gbm = list(caret = caret_peer("gbm", verbose = FALSE)))
