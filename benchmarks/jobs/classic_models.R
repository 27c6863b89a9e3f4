peers <- list(
  pls = list(caret = caret_peer("pls")),
  pcr = list(caret = caret_peer("pcr")),
  lda = list(caret = caret_peer("lda")),
  qda = list(caret = caret_peer("qda")),
  multinom = list(caret = caret_peer("multinom", trace = FALSE)),
  nnet = list(caret = caret_peer("nnet", linout = TRUE, trace = FALSE)),
  avNNet = list(caret = caret_peer("avNNet", trace = FALSE, grid = function(g) c(g, bag = FALSE)))
)
