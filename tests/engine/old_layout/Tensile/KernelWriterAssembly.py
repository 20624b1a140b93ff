from types import SimpleNamespace


class Pool(int):
    def size(self):
        return int(self)


class KernelWriterAssembly:
    """Its kernel clears one register for each result."""

    def __init__(self, kernelMinNaming, kernelSerialNaming, assembler):
        self.assembler = assembler
        self.states = SimpleNamespace(overflowedResources=0, regCaps={"MaxVgpr": 256, "MaxSgpr": 102})

    def _getKernelSource(self, kernel):
        self.vgprPool, self.sgprPool = Pool(4 * kernel["MIWaveTile"][0] * kernel["MIWaveTile"][1]), Pool(16)
        lines = [f"v_mov_b32 v{number}, 0" for number in range(self.vgprPool)]
        # planted
        if self.vgprPool > 256:
            self.states.overflowedResources = 1
            raise RuntimeError("no kernel")
        return "\n".join([*lines, "s_endpgm", ""])

    def getCompileArgs(self, source, target, isa=None, wavefrontSize=None):
        gpu = "-mcpu=gfx{}{}{:x}".format(*isa)
        return [self.assembler, "-x", "assembler", "-target", "amdgcn-amd-amdhsa", gpu, "-c", "-o", target, source]
