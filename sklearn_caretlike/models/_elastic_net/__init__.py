"""The elastic net, with glmnet's objective."""
