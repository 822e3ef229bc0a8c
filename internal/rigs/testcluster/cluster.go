// Package testcluster starts a real control plane on loopback, for tests.
package testcluster

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// patience is generous, since tests share few cores with the race detector.
const patience = 3 * time.Minute

// A Cluster is etcd and kube-apiserver, with an administrator's client.
type Cluster struct {
	client.Client
	Config *rest.Config

	mu  sync.Mutex
	env *envtest.Environment
}

// Start starts a cluster with the CRDs in a folder, unless that is empty, and stops
// it when the test ends. It skips the test if there are no binaries.
func Start(tb testing.TB, crds string, schemes ...func(*runtime.Scheme)) *Cluster {
	tb.Helper()
	return StartWithFlags(tb, crds, nil, schemes...)
}

// StartWithFlags is Start with further flags for the API server, by name.
func StartWithFlags(tb testing.TB, crds string, flags map[string]string, schemes ...func(*runtime.Scheme)) *Cluster {
	tb.Helper()
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		tb.Skip("this test needs a control plane: run make test, or set KUBEBUILDER_ASSETS")
	}
	log.SetLogger(logr.Discard())
	scheme := runtime.NewScheme()
	Must(tb, clientgoscheme.AddToScheme(scheme))
	for _, add := range schemes {
		add(scheme)
	}
	env := &envtest.Environment{
		UseExistingCluster: ptr.To(false), ErrorIfCRDPathMissing: true, ControlPlaneStartTimeout: patience, ControlPlaneStopTimeout: patience,
		CRDInstallOptions: envtest.CRDInstallOptions{MaxTime: patience},
	}
	if crds != "" {
		env.CRDDirectoryPaths = []string{crds}
	}
	env.ControlPlane.GetAPIServer().Configure().
		Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").
		Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement").
		Set("disable-admission-plugins", "ServiceAccount,TaintNodesByCondition")
	for name, value := range flags {
		env.ControlPlane.GetAPIServer().Configure().Set(name, value)
	}
	config, err := env.Start()
	// The control plane is running even if its CRDs have been refused.
	tb.Cleanup(func() { Must(tb, env.Stop()) })
	Must(tb, err)

	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	c, err := client.New(config, client.Options{Scheme: scheme})
	Must(tb, err)
	return &Cluster{Client: c, Config: config, env: env}
}

// Connect returns a cluster that runs already. It cannot make users or run components.
func Connect(kubeconfig string) (*Cluster, error) {
	log.SetLogger(logr.Discard())
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	c, err := client.New(config, client.Options{})
	return &Cluster{Client: c, Config: config}, err
}

// Must fails the test on an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Eventually fails the test unless a check comes to return nil.
func Eventually(tb testing.TB, check func() error) {
	tb.Helper()
	err := check()
	for end := time.Now().Add(patience); err != nil && time.Now().Before(end); err = check() {
		time.Sleep(100 * time.Millisecond)
	}
	Must(tb, err)
}

// Namespace makes a new namespace.
func (c *Cluster) Namespace(tb testing.TB) string {
	tb.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	Must(tb, c.Create(tb.Context(), namespace))
	return namespace.Name
}

// CreateYAML creates the objects in a text, in the namespace unless that is empty.
func (c *Cluster) CreateYAML(tb testing.TB, namespace, text string) {
	tb.Helper()
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewBufferString(text))
	for {
		object := &unstructured.Unstructured{}
		if err := decoder.Decode(object); errors.Is(err, io.EOF) {
			return
		} else if Must(tb, err); namespace != "" {
			object.SetNamespace(namespace)
		}
		Must(tb, c.Create(tb.Context(), object, client.FieldValidation("Strict")))
	}
}

// SchemalessCRD is the manifest of a CRD that stands in for another project's.
func SchemalessCRD(plural string, kind schema.GroupVersionKind) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]s.%[2]s}, spec: {
  group: %[2]s, scope: Namespaced, names: {plural: %[1]s, kind: %[3]s},
  versions: [{name: %[4]s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`,
		plural, kind.Group, kind.Kind, kind.Version)
}

// Kubeconfig writes the kubeconfig of a user, and returns its path.
func (c *Cluster) Kubeconfig(tb testing.TB, name string, groups ...string) string {
	tb.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	user, err := c.env.AddUser(envtest.User{Name: name, Groups: groups}, nil)
	Must(tb, err)
	text, err := user.KubeConfig()
	Must(tb, err)
	path := filepath.Join(tb.TempDir(), "kubeconfig")
	Must(tb, os.WriteFile(path, text, 0o600))
	return path
}

// Manage runs a manager, with the controllers that register adds, until the test ends.
func (c *Cluster) Manage(tb testing.TB, register func(manager.Manager) error) {
	tb.Helper()
	mgr, err := manager.New(c.Config, manager.Options{
		Scheme: c.Scheme(), Metrics: server.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: ptr.To(true)},
	})
	Must(tb, err)
	Must(tb, register(mgr))
	stopped := make(chan error)
	go func() { stopped <- mgr.Start(tb.Context()) }()
	tb.Cleanup(func() { Must(tb, <-stopped) })
}
