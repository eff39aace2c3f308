package delivery

import "github.com/pennant-fleet/pennant/controllers/internal/inputs"

// Inputs returns what the compilations read, so that promotions can pin it.
func (c *Controller) Inputs() *inputs.Inputs { return c.inputs }
