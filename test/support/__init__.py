"""What the tests share: model builders, reference interpreters, and firmware that runs compiled models."""
