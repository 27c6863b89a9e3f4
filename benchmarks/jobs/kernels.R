methods <- c("knn", "svmRadial", "svmLinear", "svmPoly", "gaussprRadial")
peers <- sapply(methods, function(method) { force(method); list(caret = caret_peer(method)) }, simplify = FALSE)
