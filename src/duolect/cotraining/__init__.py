"""Joint EM: two directions teach each other from monolingual text."""
