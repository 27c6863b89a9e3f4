ranger_peer <- function(splitrule, size) caret_peer(
  "ranger", num.threads = 1,
  grid = function(grid) c(grid, splitrule = splitrule, min.node.size = size),
  fixed = function(fixed) list(num.trees = fixed$ntree)
)

peers <- list(
  rpart = list(caret = caret_peer("rpart")),
  `rf-regression` = list(`caret with ranger` = ranger_peer("variance", 5)),
  `rf-classes` = list(`caret with ranger` = ranger_peer("gini", 1))
)
