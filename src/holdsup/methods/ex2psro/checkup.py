"""For `holdsup doctor`: one neural best response on the chain."""

from holdsup.methods.ex2psro import Chain, Options, Sac, solve


def run(device: str) -> list[float]:
    options = Options(oracle="neural", iterations=1, episodes=20, sac=Sac(steps=2000))
    solve(Chain(), options, device=device)
    return []
