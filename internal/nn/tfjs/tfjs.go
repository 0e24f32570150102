// Package tfjs imports TensorFlow.js graph models.
package tfjs

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"

	"github.com/stance/stance/internal/nn"
)

// maxPathLength limits the recursion of Import, which also ends a cycle.
const maxPathLength = 1000

// document is the part of model.json that the importer reads.
type document struct {
	Topology struct {
		Nodes []node `json:"node"`
	} `json:"modelTopology"`
	Manifest []struct {
		Weights []weight `json:"weights"`
	} `json:"weightsManifest"`
}

type node struct {
	Name       string     `json:"name"`
	Operator   string     `json:"op"`
	Inputs     []string   `json:"input"`
	Attributes attributes `json:"attr"`
}

// attributes has the JSON form of protocol buffers: strings are in base64, and 64-bit integers are quoted.
type attributes struct {
	Strides          attribute `json:"strides"`
	Dilations        attribute `json:"dilations"`
	Padding          attribute `json:"padding"`
	DataFormat       attribute `json:"data_format"`
	FusedOperators   attribute `json:"fused_ops"`
	AlignCorners     attribute `json:"align_corners"`
	HalfPixelCenters attribute `json:"half_pixel_centers"`
	DestinationType  attribute `json:"DstT"`
}

type attribute struct {
	Bool   bool   `json:"b"`
	String []byte `json:"s"`
	Type   string `json:"type"`
	List   struct {
		Integers []string `json:"i"`
		Strings  [][]byte `json:"s"`
	} `json:"list"`
}

// Importer adds the nodes of a model to a graph on demand, so that unused nodes need not be supported.
type Importer struct {
	graph   *nn.Graph
	nodes   map[string]*node
	weights map[string]*weight
	values  map[string]*nn.Value
	depth   int
}

// NewImporter parses model.json and its joined weight shards. graph refers to weightData until it is compiled.
func NewImporter(graph *nn.Graph, modelJSON, weightData []byte) (*Importer, error) {
	var d document
	if err := json.Unmarshal(modelJSON, &d); err != nil {
		return nil, fmt.Errorf("invalid graph JSON: %s", strings.Join(strings.Fields(err.Error()), " "))
	}
	if len(d.Topology.Nodes) == 0 {
		return nil, errors.New("not a TensorFlow.js graph model: modelTopology.node is missing")
	}
	im := &Importer{graph: graph, nodes: map[string]*node{}, values: map[string]*nn.Value{}}
	for i, n := range d.Topology.Nodes {
		im.nodes[n.Name] = &d.Topology.Nodes[i]
	}
	var err error
	if im.weights, err = indexWeights(&d, weightData); err != nil {
		return nil, err
	}
	return im, nil
}

// Bind makes value the output of the named node, usually a placeholder.
func (im *Importer) Bind(name string, value *nn.Value) { im.values[name] = value }

// nodeError is an error with the name of the node that caused it.
type nodeError struct{ error }

// Import returns the output of the named node, after adding the nodes that it depends on.
func (im *Importer) Import(name string) (*nn.Value, error) {
	if value, ok := im.values[name]; ok {
		return value, nil
	}
	n, ok := im.nodes[name]
	if !ok {
		return nil, fmt.Errorf("node %q is missing", name)
	}
	if im.depth >= maxPathLength {
		return nil, fmt.Errorf("the graph has a cycle or a path of more than %d nodes", maxPathLength)
	}
	im.depth++
	value, err := im.convertNode(n)
	im.depth--
	if err == nil {
		err = im.graph.Err()
	}
	if err != nil {
		if _, ok := errors.AsType[nodeError](err); !ok {
			err = nodeError{fmt.Errorf("node %q: %w", name, err)}
		}
		return nil, err
	}
	im.values[name] = value
	return value, nil
}
