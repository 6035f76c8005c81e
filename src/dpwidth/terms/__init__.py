"""What is public: the parameters, the bounds and the globe."""
