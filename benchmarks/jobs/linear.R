peers <- list(
  lm = list(caret = caret_peer("lm")),
  glm = list(caret = caret_peer("glm"))
)
