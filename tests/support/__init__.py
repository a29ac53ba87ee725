"""What the end-to-end tests share: scratch repositories, a scripted model and a way to run assay."""
