"""The simulated world, its cameras, its caregiver and its referee."""
