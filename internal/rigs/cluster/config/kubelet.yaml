apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
tlsCertFile: "{{.State}}/{{.Name}}.crt"
tlsPrivateKeyFile: "{{.State}}/{{.Name}}.key"
authentication:
  x509: {clientCAFile: "{{.State}}/ca.crt"}

cgroupDriver: cgroupfs
cgroupRoot: {{.Cgroup}}
failCgroupV1: false
failSwapOn: false

# Fail rather than change the machine.
protectKernelDefaults: true
makeIPTablesUtilChains: false
oomScoreAdj: 0
volumePluginDir: /var/lib/kubelet/volume-plugins

# Pods get none of the machine's resolvers.
clusterDNS: [{{.DNS}}]
clusterDomain: cluster.local
resolvConf: ""

# The disk is the machine's, and an image that was collected could not be pulled again.
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 100Mi, nodefs.available: 100Mi, imagefs.available: 100Mi}
