package supervisor

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/protocol"
)

// withVariables takes the variables of an order to start from the pod's annotation. Until that has them, the pod must not start.
func (c *child) withVariables(order Order, pod metav1.Object) Order {
	if !c.bindsLate || !order.Start || !follows(order, c.order) {
		return order
	}
	annotated, _ := protocol.OrderIn(pod.GetAnnotations())
	if !annotated.Start || annotated.Attempt != order.Attempt {
		return Order{Attempt: order.Attempt, Release: order.Release}
	}
	c.variables = annotated.Variables
	return order
}

// recipes are what one pod's waiting interpreters have imported, so that a spare's can import the same.
type recipes struct {
	from  *child
	texts []string
}

// shareRecipes passes a pod's recipes on to the spares. They follow one pod for as long as it lasts, since a later recipe must add to the earlier.
func (j *job) shareRecipes(from *child, texts []string) {
	if len(texts) == 0 || from.template == "" {
		return
	}
	known := j.recipes[from.template]
	if slices.Equal(known.texts, texts) || (known.from != from && j.has(known.from)) {
		return
	}
	if encoded, _ := json.Marshal(texts); len(encoded) > protocol.MaxRecipes {
		return
	}
	if j.recipes == nil {
		j.recipes = map[string]recipes{}
	}
	j.recipes[from.template] = recipes{from: from, texts: texts}
	for _, spare := range j.children {
		if spare.order.Standby {
			spare.answerNow()
		}
	}
}

func (j *job) has(c *child) bool { return c != nil && j.children[c.uid] == c }
