# The console's Mega with nothing wired to it.
target: mega2560
firmware: ../../../firmware/mega/Cargo.toml
# The console seeds its chance with the noise on this pin.
allow: { floating-input: A0 }
