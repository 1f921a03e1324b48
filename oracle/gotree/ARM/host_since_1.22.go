// The version of the architecture that the build is for, which may be any.

func (c *Config) GOARM() int

var buildcfg.GOARM = armFeatures{config.GOARM}
